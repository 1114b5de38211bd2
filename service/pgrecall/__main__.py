from pgrecall.cli.main import main

main(prog_name="pgrecall")
