package journal

// Kinds are the types of all facts, by the name that they are stored under.
var Kinds = kinds
