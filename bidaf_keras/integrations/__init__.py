"""Haystack, LangChain and MCP, on the public interface. Each module needs the extra of its name."""
