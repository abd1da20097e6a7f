"""Ties memories to the episodes and entities that the Graphiti adapter writes."""

from collections.abc import Iterable, Mapping

from teamlore_graph.database import View


def known_entities(view: View, uuids: Iterable[str]) -> set[str]:
    query = """
        UNWIND $uuids AS uuid
        MATCH (e:Entity {uuid: uuid}) USING INDEX e:Entity(uuid) WHERE e.group_id IN $readable
        RETURN uuid
        """
    return set(view.column(query, uuids=list(set(uuids))))


def linked_before(view: View, ids: Iterable[str]) -> list[str]:
    """Return those of the memories that have an episode already."""
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id})-[:FROM]->() WHERE m.space IN $readable RETURN id
        """
    return view.column(query, ids=list(ids))


def attach(view: View, ids: Iterable[str]) -> None:
    """Connect memories to their episodes and entities, and code files to those they import."""
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id}), (episode:Episodic {uuid: id}) WHERE m.space IN $readable
        CREATE (m)-[:FROM]->(episode)
        WITH m, episode
        MATCH (episode)-[:MENTIONS]->(entity:Entity)
        CREATE (m)-[:ABOUT]->(entity)
        WITH m, collect(entity) AS files WHERE m.kind = 'code'
        UNWIND [file IN files WHERE file.name = m.ref] AS own
        UNWIND [file IN files WHERE file <> own] AS imported
        MERGE (own)-[:IMPORTS]->(imported)
        """
    view.run(query, ids=list(ids))


def detach(view: View, ids: Iterable[str]) -> None:
    """Delete the memories' episodes and facts, and entities that nothing else mentions."""
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id})-[:FROM]->(episode:Episodic) WHERE m.space IN $readable
        WITH m, episode, [(episode)-[:MENTIONS]->(entity) | entity] AS entities
        CALL (episode) {
            UNWIND episode.entity_edges AS uuid
            MATCH ()-[fact:RELATES_TO {uuid: uuid}]->() DELETE fact
        }
        CALL (m) {
            WITH m WHERE m.kind = 'code'
            MATCH (m)-[:ABOUT]->(:Entity {name: m.ref})-[imports:IMPORTS]->() DELETE imports
        }
        CALL (m) { MATCH (m)-[about:ABOUT]->() DELETE about }
        DETACH DELETE episode
        WITH collect(entities) AS mentioned
        UNWIND mentioned AS entities UNWIND entities AS entity
        WITH DISTINCT entity WHERE NOT EXISTS { (entity)<-[:MENTIONS]-() }
        DETACH DELETE entity
        """
    view.run(query, ids=list(ids))


def embedded_texts(view: View, ids: Iterable[str]) -> dict[str, str]:
    """Return the names of the memories' entities and the texts of their facts, by uuid."""
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id})-[:FROM]->(episode) WHERE m.space IN $readable
        CALL (episode) {
            MATCH (episode)-[:MENTIONS]->(entity) RETURN entity.uuid AS uuid, entity.name AS text
            UNION ALL
            UNWIND episode.entity_edges AS uuid
            MATCH ()-[fact:RELATES_TO {uuid: uuid}]->() RETURN uuid, fact.fact AS text
        }
        RETURN DISTINCT uuid, text
        """
    return dict(view.rows(query, ids=list(ids)))


def set_vectors(view: View, vectors: Mapping[str, list[float]]) -> None:
    query = """
        UNWIND keys($vectors) AS uuid
        CALL (uuid) {
            MATCH (entity:Entity {uuid: uuid}) WHERE entity.group_id IN $readable
            CALL db.create.setNodeVectorProperty(entity, 'name_embedding', $vectors[uuid])
        }
        CALL (uuid) {
            MATCH ()-[fact:RELATES_TO {uuid: uuid}]->() WHERE fact.group_id IN $readable
            CALL db.create.setRelationshipVectorProperty(fact, 'fact_embedding', $vectors[uuid])
        }
        """
    view.run(query, vectors=vectors)
