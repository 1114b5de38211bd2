-- `rules` for a file of rules for coding agents, `guide` for one that has some rules among other things, and otherwise NULL.
CREATE FUNCTION rules_file(path text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    -- In capitals, or it may be someone's note about agents.
    WHEN path COLLATE "C" ~ '(^|/)(AGENTS?|CLAUDE|GEMINI|CONVENTIONS)(\.local|\.override)?(\.md)?$'
      OR path COLLATE "C" ~* '(^|/)(copilot-|[^/]*\.)instructions\.md$'
      OR path COLLATE "C" ~* '\.mdc$'
      OR path COLLATE "C" ~* '(^|/)\.(cursor|windsurf|cline|claude|roo)/?rules(\.md|\.txt|/.*)?$' THEN 'rules'
    WHEN path COLLATE "C" ~* '(^|/)(contributing|style[-_ ]?guide|(code|coding)[-_ ](style|standards|guidelines|conventions))(\.[a-z]+)?$'
    THEN 'guide' END;
