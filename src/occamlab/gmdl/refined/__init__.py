"""GMDL without noise, whole bits or units, and with prototypes that are codes."""
