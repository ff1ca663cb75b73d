from batchscraper.cli.main import main

main()
