from segengine.cli.main import main

main()
