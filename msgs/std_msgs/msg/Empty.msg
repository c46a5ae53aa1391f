# No fields.
