"""The gateway: the public API, and the pipeline that fans out to the services."""
