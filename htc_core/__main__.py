from htc_core.cli import main

main()
