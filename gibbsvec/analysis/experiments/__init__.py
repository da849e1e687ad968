"""Cheng and Cotterell's experiments, with ceilings that hold beside theirs."""
