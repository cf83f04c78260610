"""`make bench`: time and memory on the lab's real servers, held to the targets of docs/performance.md."""
