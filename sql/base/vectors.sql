-- Vectors have unit length, so the inner product orders them as the cosine would, for less work.
-- The body is bound here, once, which keeps pgvector's schema off every function's search_path.
CREATE FUNCTION distance(a halfvec, b halfvec) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN a <#> b;

CREATE FUNCTION dimensions_of(v halfvec) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN vector_dims(v);

CREATE FUNCTION mean_of(vectors halfvec[]) RETURNS halfvec LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT avg(v) FROM unnest(vectors) AS v);

CREATE FUNCTION at_unit_length(v halfvec) RETURNS halfvec LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN l2_normalize(v);

-- A vector from psql, made fit to compare with the model's. The service names the model that made its own.
CREATE FUNCTION checked_vector(v halfvec, model models) RETURNS halfvec LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF v IS NULL THEN
        RETURN NULL;
    ELSIF model.id IS NULL THEN
        PERFORM refuse(400, 'query_vector: no embedding model is serving. Leave it out, or see memory.index_health.');
    ELSIF dimensions_of(v) <> cardinality(model.fingerprint) THEN
        PERFORM refuse(400, format('query_vector: it has %s dimensions, but those of %s have %s.',
                                   dimensions_of(v), model.spec ->> 'name', cardinality(model.fingerprint)));
    ELSIF distance(v, v) = 0 THEN
        PERFORM refuse(400, 'query_vector: it is all zeros, so it is near nothing.');
    END IF;
    -- Scaling one that is within rounding of unit length would only round it again.
    RETURN CASE WHEN abs(1 + distance(v, v)) < 0.005 THEN v ELSE at_unit_length(v) END;
END $$;
