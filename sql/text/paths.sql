-- Globs, and the files that a statement names. This is SQL so that an upgrade can read the statements already stored.

-- A name such as app.py, Makefile or .gitignore. Endings that are as often a member's name, as in console.log, are not listed.
CREATE FUNCTION is_file_name(name text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN name ~ ('.\.(pyi?|ipynb|[cm]?[jt]sx?|vue|svelte|astro|rb|erb|rake|gemspec|go|mod|sum|rs|java|kts?|scala|gradle|groovy|clj'
               '|swift|dart|php|[ch](pp|xx)?|cc|cs|csproj|sln|exs?|erl|hs|lua|pl|zig|nix|sh|bash|zsh|ps1|bat|mk|cmake|sql|prisma'
               '|proto|graphql|gql|tf|tfvars|hcl|json[c5l]?|ya?ml|toml|ini|cfg|conf|properties|plist|xml|lockb?|csv|tsv|txt|mdx?'
               '|rst|adoc|tex|html?|s?css|sass|less|svg|png|ico|j2|jinja|tmpl|pot?|snap)$')
    OR name ~ ('^((Make|Docker|Container|Gem|Rake|Proc|Pip|Jenkins|Vagrant|Caddy|Pod|[Jj]ust)file(\.\w+)?|CODEOWNERS|LICENSE'
               '|\.([a-z]+(rc|ignore|-version)|env(\.\w+)?|editorconfig|gitattributes|gitmodules|tool-versions))$');

-- What only looks like a path.
CREATE FUNCTION resembles_path(word text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN word ~ '^[\w-][\w.-]*\.(?!d/)[a-z]+/'                                      -- example.com/docs
    OR word !~ '[[:alpha:]]{2}|\.[ch]$' OR word ~ '^v?[\d.]+/[^/.]*$'             -- 24/7, I/O, 100/day
    OR word ~* '^(and/or|either/or|yes/no|on/off|true/false|read/write|ci/cd|tcp/ip|his/her|he/she)$'
    OR word ~ '^(c|ctx|req|res|resp|request|response|this|self)\.[\w.]+$'         -- res.json
    OR word ~* ('(^|/)(node|next|nuxt|nest|vue|react|angular|ember|backbone|express|alpine|solid|three|d3|p5|chart|moment|day'
                '|highlight|video|pdf|socket|auth|passport)\.js$');

-- Each path in some text, as a glob. It `is_certain` if it is one file or folder that should be there. "urfave/cli" may be a
-- folder or a package, "lodash.js" a file or a library, and "We removed old.py" explains its absence.
CREATE FUNCTION paths_in(words text) RETURNS TABLE (glob text, is_certain boolean) LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT path, bool_and(
               (is_file_name(name) OR name = '') AND path !~ '[*?{]|NNN|XXX|YYYY|\.\.\.|^path/to/'
               AND path !~ '^(?!(index|main|app|server|config|utils|\w+file)\.)[[:alnum:]-]+\.js$|^\w(/|\.\w+)$'
               AND words_after !~* '\m(was|were|is|are|been|got|we) (now |since |later )?(removed|deleted|dropped|gone)\M|no longer exists'
               AND words_before !~* '\m(was|were|used to \w+) (in|at|under)\W*$'
               AND (words_before ~* '\m(in|into|to|by|with|at|under|is|now|use|run|see)\W*$'
                    OR words_before || ' ' || words_after !~* (
                        '\m(remov(ed|ing|al)|delet(ed|ing)|dropped|gone|retired|renamed|moved|replace[ds]|merged|split|got rid'
                        '|no longer|no more|any ?more|used to|formerly|previously|instead of|exists?|there(.s| is| was) no'
                        '|ha(s|ve) no|(never|not|n.t) (add|create|commit|check in))\M')))
    FROM regexp_split_to_table(replace(words, '](', ' '), '(?<=[.!?;])\s+(?!(It|That|This|They|Both)\M)|\n') AS sentence,
         regexp_matches(sentence, '(?:\{[^\s{}]*\}|[^\s,;|`"''“”‘’«»—，。、：；（）「」])+', 'g') AS found,
         -- Without the punctuation around it, or a line number.
         regexp_replace(found[1], '^(\*\*(?!/)|[(\[])*(\./)?|(:\d.*|::\w.*|#\w.*|([.:!?)\]]|(?<!/)\*\*)+)$', '', 'g') AS path,
         substring(path FROM '[^/]*$') AS name,
         left(sentence, strpos(sentence, found[1]) - 1) AS words_before,
         substr(sentence, strpos(sentence, found[1]) + length(found[1])) AS words_after
    WHERE CASE WHEN found[1] ~ '[./]|file|CODEOWNERS|LICENSE' AND length(path) <= 200 THEN
              path ~ '^[\w.*]([\w.*?/@+{},\[\]-]|/\(\w+\))*$' AND path !~ '//|(^|/)\.\.?(/|$)'
              AND (path ~ '/' OR is_file_name(name) OR name ~ '^\*\.[\w{]') AND NOT resembles_path(path) END
    GROUP BY path
$$;

-- Brackets also stand for themselves, as in app/[id]/page.tsx.
CREATE FUNCTION wildcards_as_regex(glob text) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN coalesce((
        SELECT string_agg(CASE
            WHEN piece = '**/' THEN '(?:.*/)?'
            WHEN piece ~ '^\*\*' THEN '.*'
            WHEN piece = '*' THEN '[^/]*'
            WHEN piece = '?' THEN '[^/]'
            WHEN piece ~ '^\[.' THEN format('(?:%s|\[%s\])', replace(piece, '!', '^/'), btrim(piece, '[]'))
            WHEN piece ~ '^\{.' THEN (
                SELECT '(?:' || string_agg(wildcards_as_regex(choice), '|') || ')' FROM string_to_table(btrim(piece, '{}'), ',') AS choice)
            ELSE regexp_replace(piece, '[.^$+(){}|\[\]\\]', '\\\&', 'g') END, '' ORDER BY place)
        FROM regexp_matches(glob, '\*\*/|\*+|\[!?(?:a-[a-z]|A-[A-Z]|[01]-[1-9]|\w)+\]|\{[^{}]+\}|[^*?\[{]+|.', 'g')
                 WITH ORDINALITY AS found (pieces, place),
             unnest(pieces) AS piece), '');
END $$;

-- As in .gitignore: a glob with no slash inside it matches at any depth, and a folder covers all that is in it.
CREATE FUNCTION glob_as_regex(glob text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN glob ~ '/.' THEN '^' ELSE '(?:^|/)' END || wildcards_as_regex(glob)
    || CASE WHEN glob ~ '/$' THEN '' WHEN glob ~ '\*[^/]*$' THEN '$' ELSE '(?:/|$)' END;

-- What a glob is looked up by: its leading folders and name as far as they have no wildcard, or else its last part that has none.
CREATE FUNCTION anchor_of(glob text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT coalesce(substring(parts FROM '^([^*?\[]+)/'), substring(parts FROM '^.*/([^*?\[/]+)/'), '')
        FROM regexp_replace(rtrim(glob, '/') || '/', '\{[^{}]+\}', '*', 'g') AS parts);

-- The anchors of all the globs that could match a file.
CREATE FUNCTION anchors_for(file text) RETURNS SETOF text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT DISTINCT unnest(ARRAY['', parts[depth], array_to_string(parts[:depth], '/')])
    FROM string_to_array(file, '/') AS parts, generate_subscripts(parts, 1) AS depth
$$;
