"""How the local server is configured."""

ROLE = "postgres"
DATABASE = "pgrecall"
PORT = 5432  # Only names the socket file.

# Written to postgresql.conf once, so ALTER SYSTEM can change them.
TUNING = {
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "256MB",
    "max_parallel_maintenance_workers": "0",  # A parallel HNSW build overflows a container's /dev/shm.
    "random_page_cost": "1.1",
    "jit": "off",
    "timezone": "UTC",
    "log_checkpoints": "off",
}

# Also given on the command line at every start, where they outrank any file.
ENFORCED = {
    "listen_addresses": "",
    "port": str(PORT),
    "unix_socket_directories": "..",  # Relative to the cluster, so it fits the limit on socket paths.
    "unix_socket_permissions": "0700",
    "fsync": "on",
    # An ERROR's own text can quote a value. For this setting LOG ranks above ERROR.
    "log_min_messages": "log",
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
    "log_statement": "none",
    "log_min_duration_statement": "-1",
    "log_parameter_max_length": "0",
}


def as_options(settings: dict[str, str]) -> list[str]:
    return [word for name, value in settings.items() for word in ("-c", f"{name}={value}")]
