"""What is known of a project's clones, and moving rows between projects when clones part or come together."""
