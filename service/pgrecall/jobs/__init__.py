"""Background work: embedding, and each kind of job in the table `jobs`. sql/jobs/queue.sql describes the protocol."""
