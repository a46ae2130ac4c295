"""Made-up sites, for what the public sets have too little of."""
