"""The parts of temporal-difference learning: its targets, its batches and their schedules."""
