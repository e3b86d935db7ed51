from dicesweep.cli import app

app(prog_name="dicesweep")
