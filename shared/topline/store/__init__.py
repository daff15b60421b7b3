"""What must last: tables, migrations, queries and the model registry."""
