"""Why a run worked or stalled: its findings, their remedies, and a trial of those."""
