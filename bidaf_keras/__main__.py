from bidaf_keras.cli import main

main()
