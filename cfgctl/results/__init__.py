"""What cfgctl.api returns: frozen records of plain, masked data, and the code that fills them in."""
