from mlviz.cli import main

main()
