"""Storage in Neo4j: the schema, its migrations and every line of Cypher."""
