"""The client that the llm stage uses: the questions, the endpoint, its replies, and retries."""
