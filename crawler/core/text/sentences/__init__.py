"""Where does each sentence start and end?"""
