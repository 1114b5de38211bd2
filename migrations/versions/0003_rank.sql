SET LOCAL search_path = memory_private;

-- For a search as of an instant, which asks of each partition whether few of its passages had begun by then.
DROP INDEX passages_by_start;
CREATE INDEX passages_by_start ON passages (scope_id, partition, valid_from) WHERE valid_from IS NOT NULL;
