-- Vectors have unit length, so the inner product orders them as the cosine would, for less work.
-- The body is bound here, once, which keeps pgvector's schema off every function's search_path.
CREATE OR REPLACE FUNCTION distance(a halfvec, b halfvec) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN a <#> b;
