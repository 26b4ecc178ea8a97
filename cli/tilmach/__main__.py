from tilmach.main import main

main()
