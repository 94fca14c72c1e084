"""What a Tab press offers. Typer's own completion neither quotes keys nor goes on after a dot."""
