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

CREATE FUNCTION operator_test(path text, operator text, operand jsonb, place text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    comparison CONSTANT text := '{"$gt": ">", "$gte": ">=", "$lt": "<", "$lte": "<="}'::jsonb ->> operator;
    given CONSTANT text := jsonb_typeof(operand);
BEGIN
    IF operator = '$eq' THEN
        RETURN value_test(path, operand);
    ELSIF operator = '$ne' THEN
        RETURN '!' || value_test(path, operand);
    ELSIF comparison IS NOT NULL AND given IN ('number', 'string') THEN
        RETURN format('exists(%s ? (@ %s %s))', path, comparison, operand);
    ELSIF operator = '$in' AND given = 'array' THEN
        RETURN (SELECT format('(%s)', coalesce(string_agg(value_test(path, value), ' || '), '1 == 0'))
                FROM jsonb_array_elements(operand));
    ELSIF operator = '$exists' AND given = 'boolean' THEN
        RETURN format('%sexists(%s)', CASE operand WHEN 'false' THEN '!' END, path);
    END IF;
    PERFORM refuse(400, place || CASE
        WHEN comparison IS NOT NULL THEN ': give a number or a string.'
        WHEN operator = '$in' THEN ': give an array of values.'
        WHEN operator = '$exists' THEN ': give true or false.'
        ELSE ': that is not an operator. They are $eq, $ne, $gt, $gte, $lt, $lte, $in and $exists.' END);
END $$;

-- An object holds either operators or keys, which reach into an object of the metadata. `place` is for errors.
CREATE FUNCTION where_test(path text, wanted jsonb, place text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    has_operators boolean;
BEGIN
    IF jsonb_typeof(wanted) <> 'object' OR wanted = '{}' THEN
        RETURN value_test(path, wanted);
    END IF;
    has_operators := EXISTS (SELECT FROM jsonb_object_keys(wanted) AS key WHERE key ^@ '$');
    RETURN (SELECT string_agg(CASE WHEN has_operators THEN operator_test(path, key, value, inner_place)
                                   ELSE where_test(path || '.' || to_jsonb(key), value, inner_place) END, ' && ')
            FROM jsonb_each(wanted), concat(place, '.', left(key, 80)) AS inner_place);
END $$;

-- NULL if it filters nothing.
CREATE FUNCTION compiled_where(wanted jsonb) RETURNS jsonpath LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    misplaced text;
BEGIN
    IF wanted IN ('null', '{}') THEN
        RETURN NULL;
    ELSIF jsonb_typeof(wanted) <> 'object' THEN
        PERFORM refuse(400, 'where: give a JSON object, such as {"team": "web", "size": {"$gte": 3}}.');
    ELSIF wanted @? 'strict $.**{33}' THEN
        PERFORM refuse(400, 'where: it may be nested at most 32 deep.');
    ELSIF (SELECT count(*) FROM jsonb_path_query(wanted, 'strict $.**{1 to last}')) > 1000 THEN
        PERFORM refuse(400, 'where: it may hold at most 1,000 values.');
    END IF;
    misplaced := (SELECT min(key) FROM jsonb_object_keys(wanted) AS key WHERE key ^@ '$');
    IF misplaced IS NOT NULL THEN
        PERFORM refuse(400, format('where.%s: begin with a key of the metadata, as in {"size": {"$gte": 3}}. '
                                   'Keys are ANDed, and $in gives a choice of values.', left(misplaced, 80)));
    END IF;
    RETURN where_test('$', wanted, 'where');
END $$;
