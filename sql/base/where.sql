-- Compiles the argument `where` to a jsonpath predicate, which a GIN index can serve. In lax mode a path steps into
-- arrays, so a value also matches an array that holds it. Values of different types never compare. Keys and values are
-- written as JSON, which jsonpath reads alike.

-- What is at `path` is exactly this value.
CREATE FUNCTION equality_test(path text, value jsonb) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN format('(%s.type() == "%s" && %s)', path, jsonb_typeof(value), CASE jsonb_typeof(value)
        WHEN 'array' THEN (
            SELECT concat(path, '.size() == ', count(*), string_agg(' && ' || equality_test(format('%s[%s]', path, place - 1), item), ''))
            FROM jsonb_array_elements(value) WITH ORDINALITY AS listed (item, place))
        WHEN 'object' THEN (
            SELECT concat('!exists(', path, '.keyvalue() ? (1 == 1', string_agg(' && @.key != ' || to_json(key)::text, ''), '))',
                          string_agg(' && ' || equality_test(path || '.' || to_jsonb(key), item), ''))
            FROM jsonb_each(value) AS listed (key, item))
        ELSE format('%s == %s', path, value) END);
END $$;

-- exists() makes each test true or false, where a comparison alone may be unknown.
CREATE FUNCTION value_test(path text, value jsonb) RETURNS text LANGUAGE sql STABLE
RETURN CASE jsonb_typeof(value)
    WHEN 'array' THEN format('exists($ ? %s)', equality_test(path, value))
    WHEN 'object' THEN format('exists(%s ? %s)', path, equality_test('@', value))
    ELSE format('exists(%s ? (@ == %s))', path, value) END;

-- mem0 spells operators with no $. Given an object, such a word is a key instead, as in {"flow": {"in": {"$eq": 3}}}.
CREATE FUNCTION is_operator(key text, operand jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN key ^@ '$' OR key IN ('eq', 'ne', 'gt', 'gte', 'lt', 'lte', 'in', 'nin', 'contains', 'icontains') AND jsonb_typeof(operand) <> 'object';

CREATE FUNCTION operator_test(path text, written text, operand jsonb, place text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    operator CONSTANT text := CASE WHEN is_operator(written, operand) THEN regexp_replace(written, '^\$', '') END;
    comparison CONSTANT text := '{"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}'::jsonb ->> operator;
    given CONSTANT text := jsonb_typeof(operand);
BEGIN
    IF operator = 'eq' THEN
        RETURN value_test(path, operand);
    ELSIF operator = 'ne' THEN
        RETURN '!' || value_test(path, operand);
    ELSIF comparison IS NOT NULL AND given IN ('number', 'string') THEN
        RETURN format('exists(%s ? (@ %s %s))', path, comparison, operand);
    ELSIF operator IN ('in', 'nin') AND given = 'array' THEN
        RETURN (SELECT format('%s(%s)', CASE operator WHEN 'nin' THEN '!' END, coalesce(string_agg(value_test(path, value), ' || '), '1 == 0'))
                FROM jsonb_array_elements(operand));
    ELSIF operator IN ('contains', 'icontains') AND given = 'string' THEN
        -- With the flag q, the pattern is plain text.
        RETURN format('exists(%s ? (@ like_regex %s flag "q%s"))', path, operand, CASE operator WHEN 'icontains' THEN 'i' END);
    ELSIF operator = 'exists' AND given = 'boolean' THEN
        RETURN format('%sexists(%s)', CASE operand WHEN 'false' THEN '!' END, path);
    END IF;
    PERFORM refuse(400, place || CASE
        WHEN comparison IS NOT NULL THEN ': give a number or a string.'
        WHEN operator IN ('in', 'nin') THEN ': give an array of values.'
        WHEN operator IN ('contains', 'icontains') THEN ': give a string.'
        WHEN operator = 'exists' THEN ': give true or false.'
        ELSE ': that is not an operator. They are $eq, $ne, $gt, $gte, $lt, $lte, $in, $nin, $contains, $icontains and $exists.' END);
END $$;

-- An object holds either operators or keys, which reach into an object of the metadata. `place` is for errors.
CREATE FUNCTION where_test(path text, wanted jsonb, place text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    has_operators boolean;
BEGIN
    IF wanted = '"*"' THEN
        RETURN format('exists(%s)', path);
    ELSIF jsonb_typeof(wanted) <> 'object' OR wanted = '{}' THEN
        RETURN value_test(path, wanted);
    END IF;
    has_operators := EXISTS (SELECT FROM jsonb_each(wanted) WHERE is_operator(key, value));
    RETURN (SELECT string_agg(CASE WHEN has_operators THEN operator_test(path, key, value, inner_place)
                                   ELSE where_test(path || '.' || to_jsonb(key), value, inner_place) END, ' && ')
            FROM jsonb_each(wanted), concat(place, '.', left(key, 80)) AS inner_place);
END $$;

-- A whole filter, whose keys are the metadata's, or else combine other filters.
CREATE FUNCTION filter_test(wanted jsonb, place text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    key text;
    value jsonb;
    inner_place text;
    has_keys boolean;
    combiner text;
    tests text[] := '{}';
BEGIN
    IF jsonb_typeof(wanted) <> 'object' THEN
        PERFORM refuse(400, place || ': give a JSON object, such as {"team": "web", "size": {"$gte": 3}}.');
    END IF;
    FOR key, value IN SELECT * FROM jsonb_each(wanted) LOOP
        inner_place := concat(place, '.', left(key, 80));
        has_keys := CASE WHEN jsonb_typeof(value) = 'object' THEN
            EXISTS (SELECT FROM jsonb_each(value) AS own WHERE NOT is_operator(own.key, own.value)) END;
        combiner := CASE WHEN key IN ('$and', '$or', '$not') THEN substr(key, 2)
                         WHEN lower(key) IN ('and', 'or', 'not') AND (has_keys OR jsonb_typeof(value) = 'array') THEN lower(key) END;
        IF combiner IS NOT NULL THEN
            PERFORM refuse(400, inner_place || ': give an array of one or more filters.') WHERE value = '[]';
            tests := tests || (
                SELECT format('%s(%s)', CASE combiner WHEN 'not' THEN '!' END, string_agg(
                           filter_test(part, format('%s[%s]', inner_place, number - 1)), CASE combiner WHEN 'and' THEN ' && ' ELSE ' || ' END))
                FROM jsonb_array_elements('[]' || value) WITH ORDINALITY AS listed (part, number));
        ELSIF key ^@ '$' THEN
            PERFORM refuse(400, inner_place || ': begin with a key of the metadata, as in {"size": {"$gte": 3}}, or with $and, $or or $not.');
        ELSIF key = 'metadata' AND has_keys THEN
            -- mem0's hosted service wraps the metadata's keys in this one. A memory that has such a key is tested on it.
            tests := tests || format('(%s && exists($.metadata) || %s && !exists($.metadata))',
                                     where_test('$.metadata', value, inner_place), where_test('$', value, inner_place));
        ELSE
            tests := tests || where_test('$.' || to_jsonb(key)::text, value, inner_place);
        END IF;
    END LOOP;
    RETURN format('(%s)', coalesce(nullif(array_to_string(tests, ' && '), ''), '1 == 1'));
END $$;

-- NULL if it filters nothing.
CREATE FUNCTION compiled_where(wanted jsonb) RETURNS jsonpath LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF wanted IN ('null', '{}') THEN
        RETURN NULL;
    ELSIF wanted @? 'strict $.**{33}' THEN
        PERFORM refuse(400, 'where: it may be nested at most 32 deep.');
    ELSIF (SELECT count(*) FROM jsonb_path_query(wanted, 'strict $.**{1 to last}')) > 1000 THEN
        PERFORM refuse(400, 'where: it may hold at most 1,000 values.');
    END IF;
    RETURN filter_test(wanted, 'where');
END $$;
