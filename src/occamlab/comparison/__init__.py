"""One call that compares methods on any table, and recommends one."""
