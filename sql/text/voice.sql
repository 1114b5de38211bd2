-- What a turn's wording shows, for ranking. A change here needs a text rebuild.

-- `reports` if the speaker tells of something that happened, and `asks` if they ask and say nothing of themselves.
CREATE FUNCTION voice_of(words text) RETURNS voice LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN words COLLATE "C" ~* $regex$(?x)\m(?:i|we) (?:['’]ve|\shave)? (?:\s(?:just|also|recently|finally))? \s
        (?:\w+[a-df-z]ed|was|were|had|did|been|went|got|took|made|saw|met|bought|found|came|won|lost|read|wrote|ran|began|left|gave)\M
    $regex$ THEN 'reports'::voice
    WHEN strpos(words, '?') > 0 AND words COLLATE "C" !~* '\m(?:i|me|my|we|our)\M' THEN 'asks' END;

-- A capital within a sentence. One after a comma is usually the listener's name.
CREATE FUNCTION has_name(words text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN words COLLATE letters ~ '\m[[:lower:]]+ ["“]?[[:upper:]][[:lower:]]';

-- A prompt or a tool's output. The role may be followed by a name, as in tool:search.
CREATE FUNCTION is_system_or_tool(speaker text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN speaker COLLATE "C" ~* '^(?:system|developer|tool|function)(?:$|[:_/.])';

-- Whether a turn is by someone who can decide things, and not by the assistant or its tools. NULL for other kinds of memory.
CREATE FUNCTION is_person(speaker text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN speaker COLLATE "C" !~* '^(?:assistant|ai|model|bot|agent|response)$' AND NOT is_system_or_tool(speaker);
