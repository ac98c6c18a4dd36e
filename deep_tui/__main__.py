from deep_tui.cli import main

main()
