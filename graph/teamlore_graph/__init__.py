"""Neo4j: the schema, every line of Cypher, embedders, and recall."""
