"""One page in, one record out. Nothing here touches the network or an output folder."""
