from gpvision.cli import main

main()
