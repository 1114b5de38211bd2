-- Closes every migration.

REVOKE ALL ON ALL ROUTINES IN SCHEMA memory, memory_private FROM PUBLIC;

DELETE FROM memory_private.installed_sql;
INSERT INTO memory_private.installed_sql (checksum, release, definitions)
VALUES (current_setting('pgrecall.checksum'), current_setting('pgrecall.release'), memory_private.definitions_digest());
