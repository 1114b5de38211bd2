-- A language is the name of one of Postgres's own text search configurations, and stands for its stemmer and stop words.

CREATE VIEW languages AS
SELECT cfgname::text COLLATE "default" AS language, code
FROM pg_ts_config LEFT JOIN jsonb_each_text('{
    "ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "et": "estonian", "eu": "basque", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian",
    "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali",
    "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian",
    "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish"}') AS iso (code, name) ON name = cfgname
WHERE cfgnamespace = 'pg_catalog'::regnamespace;

-- By its name or its ISO code, with or without a region. NULL if this Postgres has no such language.
CREATE FUNCTION language_named(written text) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT min(language) FROM languages, lower(written COLLATE "C") AS wanted
        WHERE wanted = language OR wanted ~ ('^' || code || '(?:[_-][a-z0-9]+)*$'));

CREATE FUNCTION dictionary_of(language text) RETURNS regdictionary LANGUAGE sql STABLE PARALLEL SAFE
RETURN ('pg_catalog.' || language || CASE language WHEN 'simple' THEN '' ELSE '_stem' END)::regdictionary;

-- NULL for a stop word.
CREATE FUNCTION stem_of(word text, dictionary regdictionary) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN nullif((ts_lexize(dictionary, word))[1], '');
