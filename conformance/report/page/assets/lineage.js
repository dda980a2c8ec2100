// Lineage finds the ancestors and descendants of an event. An event's ID is greater than
// those of all its inputs, so each search is one pass, however many events a row aggregates.
class Lineage {
  constructor(origins, aggregations) {
    this.aggregations = aggregations;
    const memberEnds = new Int32Array(aggregations.length);
    this.events = origins.map(([aggregation, end, ...parentIDs]) => {
      // The members from `start` to `end` were added to the aggregation since its previous row.
      const start = end ? memberEnds[aggregation] : 0;
      if (end) memberEnds[aggregation] = end;
      return { parentIDs, aggregation, start, end };
    });
  }

  // findAncestors returns one flag per event ID, set for eventID and all events that it derives from.
  findAncestors(eventID) {
    const flags = new Uint8Array(this.events.length);
    const oldestRowIDs = new Float64Array(this.aggregations.length).fill(Infinity);
    flags[eventID] = 1;
    for (let id = eventID; id > 0; id--) {
      const { parentIDs, aggregation, start, end } = this.events[id];
      if (flags[id]) {
        for (const parentID of parentIDs) flags[parentID] = 1;
        if (end) oldestRowIDs[aggregation] = id;
      }
      for (let i = start; i < end; i++) {
        const memberID = this.aggregations[aggregation][2 * i], expiryID = this.aggregations[aggregation][2 * i + 1];
        if (oldestRowIDs[aggregation] < expiryID) flags[memberID] = 1;
      }
    }
    flags[0] = 0;
    return flags;
  }

  // findDescendants returns one flag per event ID, set for eventID and all events that derive from it.
  findDescendants(eventID) {
    const flags = new Uint8Array(this.events.length);
    const maxExpiryIDs = new Int32Array(this.aggregations.length);
    flags[eventID] = eventID > 0;
    for (let id = eventID + 1; id < this.events.length; id++) {
      const { parentIDs, aggregation, start, end } = this.events[id];
      for (let i = start; i < end; i++) {
        const memberID = this.aggregations[aggregation][2 * i], expiryID = this.aggregations[aggregation][2 * i + 1];
        if (flags[memberID]) maxExpiryIDs[aggregation] = Math.max(maxExpiryIDs[aggregation], expiryID);
      }
      flags[id] = parentIDs.some((parentID) => flags[parentID]) || (end > 0 && id < maxExpiryIDs[aggregation]);
    }
    return flags;
  }
}
