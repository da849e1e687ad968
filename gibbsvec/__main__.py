from gibbsvec.cli.main import main

main()
