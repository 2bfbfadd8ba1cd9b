"""The subcommands of ``occamlab``. Each module has a ``run`` that takes the parsed options."""
