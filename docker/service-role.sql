-- Runs once, as the database is created. The role owns nothing: `pgrecall migrate` grants what it needs.
\getenv password SERVICE_PASSWORD
CREATE ROLE pgrecall_service LOGIN PASSWORD :'password';
