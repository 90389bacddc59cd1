"""The intermediate representation: a graph of typed nodes, its interpreter and its printer."""
