-- When two spellings are surely the same. Keys are stored, so a change here needs a revision that makes them again.

-- casefold() needs Postgres 18. These two letters are what lower() leaves unfolded in everyday text.
CREATE FUNCTION fold(words text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN replace(replace(normalize(lower(normalize(words, NFKC) COLLATE letters), NFKC), 'ß', 'ss'), 'ς', 'σ');

-- Whatever its case, Unicode form, spacing and apostrophes.
CREATE FUNCTION respelled(words text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN btrim(regexp_replace(fold(translate(words, '’‘ʼ`´′', '''''''''''''')), '\s+', ' ', 'g'));

CREATE FUNCTION subject_key_of(subject text) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
RETURN sha256(convert_to(respelled(subject), 'UTF8'));

-- works_at, works at and worksAt are one. Signs that are not between words stay, as in C++, and so does what is
-- between two numbers.
CREATE FUNCTION predicate_key_of(predicate text) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
RETURN sha256(convert_to(regexp_replace(
    regexp_replace(respelled(predicate) COLLATE letters, '(?<=[[:alnum:]])(?:[ _-]+|\.)(?=[[:alpha:]])', '', 'g'),
    '(?<=[[:alpha:]])[ _-]+(?=[[:digit:]])', '', 'g'), 'UTF8'));

CREATE FUNCTION repeat_key_of(statement text) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
RETURN sha256(convert_to(regexp_replace(respelled(statement), '(?<=[^ .,;:!?。])[ .,;:!?。]+$', ''), 'UTF8'));

CREATE FUNCTION without_spaces(words text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(normalize(words, NFKC), '\s+', '', 'g');
