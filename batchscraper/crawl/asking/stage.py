class AskStage:
    pass
