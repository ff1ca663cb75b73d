"""The client that the llm stage uses: the questions, the endpoint, and its retries."""
