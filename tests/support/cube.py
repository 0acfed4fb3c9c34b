"""A slow cube contest with vectors, matrices and angles, to check the compiled one against."""

import math

import numpy as np

from sparring.kernel.random import uniform


def squash(x):
    return x / (1 + np.abs(x))


def spring(gap, reach):
    distance = np.linalg.norm(gap)
    return 5 * (reach - distance) * gap / distance if 0 < distance < reach else np.zeros(2)


def cube_margin(first, second, key, grid=0):
    """The first seat's points, and whether anything touched."""

    def snap(vector):
        return np.round(vector * grid / 2) * 2 / grid if grid else vector

    with np.errstate(over="ignore"):
        luck = np.array([uniform(key, index) for index in range(6)]).reshape(2, 3)
    places = np.zeros((3, 2))  # the two bodies, then the cube
    places[:2] = (luck[:, :2] * (0.4, 1) - (1.2, 0.5)) * [[1], [-1]]
    angles, velocities = 2 * math.pi * luck[:, 2] + (0, math.pi), np.zeros((3, 2))
    distances, touched = np.zeros(2), False
    for step in range(80):
        seen, forces = snap(places), -0.2 * velocities
        if step >= 40:
            distances += np.linalg.norm(seen[:2] - seen[2], axis=1)
        for me, weights in enumerate(np.array([first, second], float)):
            heading = np.array([math.cos(angles[me]), math.sin(angles[me])])
            x, y = snap(heading)
            things = seen[2] - seen[me], seen[1 - me] - seen[me], snap(velocities[me])
            senses = np.concatenate([np.array([[x, y], [-y, x]]) @ thing for thing in things])
            units = weights[:36].reshape(4, 9)
            hidden = squash(units[:, :6] @ senses + units[:, 6])
            drive, steer = squash(hidden @ units[:, 7:] + weights[36:])
            nearest = np.clip(places[me], places[2] - 0.15, places[2] + 0.15)
            push = spring(places[me] - nearest, 0.15)
            forces[me] += 0.2 * drive * heading + push + spring(places[me] - places[1 - me], 0.3)
            forces[2] -= push
            touched |= push.any()
            angles[me] += 2 * math.atan(steer / 4)
        velocities += forces
        places += 0.08 * velocities
    return (distances[1] - distances[0]) / distances.sum(), touched


def seeker():
    """A controller that steers at the cube and drives when it is ahead."""
    units = np.zeros((4, 9))
    units[0, [0, 7]] = 4, 4
    units[1, [1, 8]] = 4, 4
    return np.append(units, (0, 0)).astype(np.float32)
