"""What one process needs of its machine: folders, threads, memory and metrics."""
