"""The workbench: documents that are kept as rows until a person has finished them."""
