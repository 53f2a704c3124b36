# Data that misbehaves on chosen seeds
name: unruly
_target_: unruly.Unruly
raises: null
exits: null
dies: null
dies_once: null
stalls: null
grinds: null
