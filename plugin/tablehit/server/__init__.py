"""HTTP, MCP and Dify. Each only translates to and from the Toolbox or the analysis stage."""
