from crowdhawkes.cli import main

main()
